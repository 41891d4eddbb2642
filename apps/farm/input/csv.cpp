#include "farm/input/csv.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>

namespace plenum::farm {

CsvReader::CsvReader(std::string_view text, char separator) : text_(text), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(parser_.get(), separator);
  csv_set_term_func(parser_.get(), [](unsigned char c) { return c == '\n' ? 1 : 0; });
  csv_set_blk_size(parser_.get(), 1000);
}

CsvReader::~CsvReader() { csv_free(parser_.get()); }

bool CsvReader::next() {
  while (at_ < text_.size()) {
    read_row();
    if (filled_width(cells_) > 0) return true;
  }
  return false;
}

void CsvReader::skip_to(std::uint64_t line) {
  for (; line_ < line && at_ < text_.size(); ++line_) at_ = std::min(text_.find('\n', at_), text_.size() - 1) + 1;
}

void CsvReader::read_row() {
  cells_.clear();
  row_ = {static_cast<std::uint32_t>(at_), 0, line_};
  for (row_ended_ = false; !row_ended_; ++line_) {
    const bool is_open = line_ > row_.line;
    const std::size_t end = std::min(text_.find('\n', at_), text_.size());
    if (is_open && at_ >= text_.size()) throw BadLine(row_.line, "a cell starts with a quote that is never closed");
    row_.size = end - row_.offset;
    if (row_.size > longest_row) {
      throw BadLine(row_.line,
                    fmt::format("the row has more than {} bytes: {}", longest_row,
                                is_open ? "is a closing quote missing?" : "put its data in a file, and name that"));
    }
    feed(text_.substr(at_, end - at_));
    feed("\n");
    at_ = end + 1;
  }
}

void CsvReader::feed(std::string_view bytes) {
  const auto parse = [this](std::string_view part) {
    const auto on_cell = [](void* data, std::size_t size, void* self) {
      static_cast<CsvReader*>(self)->cells_.emplace_back(std::string_view(static_cast<char*>(data), size));
    };
    const auto on_row = [](int, void* self) { static_cast<CsvReader*>(self)->row_ended_ = true; };
    return part.empty() ? 0 : csv_parse(parser_.get(), part.data(), part.size(), on_cell, on_row, this);
  };
  for (bytes.remove_prefix(parse(bytes)); !bytes.empty(); bytes.remove_prefix(parse(bytes))) {
    if (csv_error(parser_.get()) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_->quoted != 0) {
      throw BadLine(row_.line, fmt::format("cell {} goes on after its closing quote: put all of it in quotes, and "
                                           "write each quote inside it twice",
                                           cells_.size() + 1));
    }
    // Such as the quote of 5" disk, which only the strict mode objects to.
    csv_set_opts(parser_.get(), CSV_REPALL_NL);
    bytes.remove_prefix(parse(bytes.substr(0, 1)));
    csv_set_opts(parser_.get(), CSV_STRICT | CSV_REPALL_NL);
  }
}

std::size_t filled_width(const Words& cells) {
  return std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); }).base() -
         cells.begin();
}

}  // namespace plenum::farm
