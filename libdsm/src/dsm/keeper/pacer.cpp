#include "dsm/keeper/pacer.hpp"

#include "dsm/common/notices.hpp"

#include <fmt/format.h>

namespace plenum::dsm::keeper {

void Pacer::on_nudge(bool is_urgent) {
  is_wanted_ = true;
  if (!is_urgent) return;
  was_asked_ = true;
  wanted_at_once_ = std::max(wanted_at_once_, cut_ + 1);
  if (!std::exchange(owes_saved_, true)) saving_.wants_snapshot = true;
}

void Pacer::on_ending() {
  wanted_at_once_ = std::max(wanted_at_once_, cut_ + 1);
  owes_over_ = true;
}

void Pacer::on_removal() const {
  if (was_asked_) warn_(std::string(notice::finished));
}

void Pacer::warn_once(const std::string& fault, std::string_view outcome) {
  if (!std::exchange(has_warned_, true))
    warn_(fmt::format("{}; the job goes on {}, and the last state that was saved stays", fault, outcome));
}

void Pacer::on_echo(const Echo& echo) {
  if (wave_->phase != Wave::thaw) {
    wave_->phase = static_cast<Wave::Phase>(wave_->phase + 1);
    return office_.send(0, *wave_);
  }
  wave_.reset();
  if (echo.fault.empty()) return announce({News::stable, stable_ = cut_, echo.superseded});
  is_halted_ = true;
  warn_once(echo.fault, "without a journal");
  announce({News::halted});
}

void Pacer::on_snapshot(const Part& outcome) {
  snapshot_ = std::max(snapshot_, outcome.step);
  if (!outcome.fault.empty() && outcome.parts > 0) warn_once(outcome.fault, "without this snapshot");
  announce({outcome.fault.empty() ? News::snapshot : News::no_snapshot, outcome.step});
}

Clock::time_point Pacer::tick(Clock::time_point now) {
  const bool is_behind = !is_halted_ && stable_ < wanted_at_once_;
  if (!is_behind && !wave_) {
    const bool awaits_snapshot = saving_.has_checkpoint && (saving_.wants_snapshot || snapshot_ < saving_.begun);
    if (owes_saved_ && !awaits_snapshot) {
      owes_saved_ = saving_.wants_snapshot = false;
      warn_(
          fmt::format("saved {}{}{}", has_warned_ ? "what it could of " : "", notice::saved, office_.outset.directory));
      announce({News::saved});
    }
    if (std::exchange(owes_over_, false)) {
      is_halted_ = true;
      announce({News::over});
    }
  }
  if (wave_ || is_halted_ || !(is_behind || is_wanted_)) return Clock::time_point::max();
  if (!is_behind && now < next_cut_) return next_cut_;
  is_wanted_ = false;
  next_cut_ = now + office_.pace().between_cuts;
  office_.send(0, wave_.emplace(Wave{Wave::freeze, ++cut_}));
  return Clock::time_point::max();
}

}  // namespace plenum::dsm::keeper
