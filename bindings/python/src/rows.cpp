#include "rows.hpp"

#include "memory.hpp"

#include <sys/mman.h>

#include <cstring>

namespace plenum::python {
namespace {

struct Unwanted {};

/// Bytes that grow without being copied, and take memory only as they are written.
class Column {
 public:
  Column() = default;
  ~Column() {
    if (room_ > 0) munmap(data_, room_);
  }
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;

  void append(const void* values, std::size_t bytes) {
    if (size_ + bytes > room_) grow(std::max(size_ + bytes, 2 * room_));
    std::memcpy(static_cast<std::byte*>(data_) + std::exchange(size_, size_ + bytes), values, bytes);
  }

  static Memory lend(const std::shared_ptr<Column>& column) {
    return {column->size_ > 0 ? column->data_ : column.get(), column->size_, true, column};
  }

 private:
  void grow(std::size_t room) {
    void* larger = room_ > 0 ? mremap(data_, room_, room, MREMAP_MAYMOVE)
                             : mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (larger == MAP_FAILED) throw std::bad_alloc();
    data_ = larger;
    room_ = room;
  }

  void* data_ = nullptr;
  std::size_t size_ = 0, room_ = 0;
};

}  // namespace

Rows::Rows(std::shared_ptr<OpenTrace> trace, trace::Scan scan) : trace_(std::move(trace)), scan_(std::move(scan)) {
  // However little passes the filters, the reader gets its turns, in which it can be interrupted.
  scan_.progress = [this](std::uint64_t, std::uint64_t) { offer(nullptr); };
}

Rows::~Rows() {
  if (!thread_.joinable()) return;
  (*trace_)([this](trace::Trace&) {
    is_wanted_ = false;
    if (!has_ended_) advance();
    thread_.join();
  });
}

void Rows::scan() {
  try {
    trace_->files.scan(scan_, [this](const trace::EventTable& table) {
      offer(&table);
      return true;
    });
  } catch (const Unwanted&) {
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  is_scanning_ = false;
  turned_.notify_one();
}

void Rows::offer(const trace::EventTable* table) {
  std::unique_lock lock(mutex_);
  table_ = table;
  is_scanning_ = false;
  turned_.notify_one();
  turned_.wait(lock, [this] { return is_scanning_; });
  if (!is_wanted_) throw Unwanted();
}

void Rows::advance() {
  std::unique_lock lock(mutex_);
  table_ = nullptr;
  taken_ = 0;
  is_scanning_ = true;
  if (!thread_.joinable()) thread_ = std::thread([this] { scan(); });
  turned_.notify_one();
  turned_.wait(lock, [this] { return !is_scanning_; });
}

py::dict Rows::read(std::size_t most) {
  std::array<std::shared_ptr<Column>, trace::column_count> columns;
  for (auto& column : columns) column = std::make_shared<Column>();
  const auto is_chosen = [this](unsigned number) { return (scan_.columns >> number & 1) != 0; };

  for (std::size_t rows = 0; rows < most && !has_ended_; check_signals()) {
    (*trace_)([&](trace::Trace&) {
      if (table_ == nullptr || taken_ == table_->rows) advance();
      if (table_ == nullptr) return;
      const std::size_t count = std::min(most - rows, table_->rows - taken_);
      trace::for_each_column([&](unsigned number, const char*, auto member, auto) {
        const auto& values = table_->*member;
        if (is_chosen(number)) columns[number]->append(&values[taken_], count * sizeof values[0]);
      });
      taken_ += count;
      rows += count;
    });
  }
  if (failure_) std::rethrow_exception(failure_);

  py::dict result;
  trace::for_each_column([&](unsigned number, const char* name, auto, auto) {
    if (is_chosen(number)) result[name] = Column::lend(columns[number]);
  });
  return result;
}

}  // namespace plenum::python
