#include "dsm/server/tokens.hpp"

namespace plenum::dsm {

void Tokens::on(Peer from, const message::TokenRequest& request) {
  Token* token = find_in(tokens_, request.object);
  if (token == nullptr) return;
  if (request.trying && !token->queue.empty()) {
    return context_.fence.synchronise(from.domain, message::TokenDenial{request.object});
  }
  token->queue.push_back({from.domain, request.mode, request.trying ? ++attempts_ : 0});
  advance(request.object, *token);
}

void Tokens::on(Peer from, const message::TokenReturn& back) {
  Token* token = find_in(tokens_, back.object);
  if (token == nullptr) return;
  token->holders.erase(from.domain);
  token->lost_rank = std::max(token->lost_rank, back.lost_rank);
  advance(back.object, *token);
}

void Tokens::on(Peer, const message::TokenBusy& busy) {
  Token* token = find_in(tokens_, busy.object);
  if (token == nullptr || token->queue.empty() || token->queue.front().attempt != busy.attempt) return;
  context_.fence.synchronise(token->queue.front().domain, message::TokenDenial{busy.object});
  token->queue.pop_front();
  advance(busy.object, *token);
}

void Tokens::advance(ObjectId object, Token& token) {
  for (; !token.queue.empty(); token.queue.pop_front()) {
    Request& next = token.queue.front();
    const bool shares = token.mode == detail::LockMode::shared && next.mode == detail::LockMode::shared;
    if (!token.holders.empty() && !shares) {
      if (std::exchange(next.revoked, true)) return;
      for (const int holder : token.holders)
        context_.fence.synchronise(holder, message::TokenRevoke{object, next.attempt});
      return;
    }
    token.mode = next.mode;
    token.holders.insert(next.domain);
    context_.fence.synchronise(next.domain, message::TokenGrant{object, next.mode, std::exchange(token.lost_rank, -1)});
  }
}

}  // namespace plenum::dsm
