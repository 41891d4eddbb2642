#include "dsm/store/survey.hpp"

#include "dsm/store/contents.hpp"

#include <plenum/detail/type.hpp>

#include <algorithm>

namespace plenum::dsm::store {
namespace {

void read_journal(const DiskFile& file, Sighting& seen) {
  FrameReader reader(file);
  seen.head = reader.head();
  std::uint64_t cut = seen.name.serial;
  while (const std::optional<Frame> frame = reader.next()) {
    seen.has_work |= frame->kind != Frame::mark;
    if (frame->kind != Frame::mark) continue;
    require(frame->number == cut, "its cuts are out of order");
    seen.replaced = expanded<std::uint64_t>(frame->body);
    seen.cuts = ++cut;
  }
  require(seen.name.kind != FileName::base || seen.cuts > 0, "it is cut short");
}

Sighting look_at(const Disk& disk, const FileName& name) {
  Sighting seen{name};
  try {
    const FileHandle file = disk.open(name.text());
    if (name.kind == FileName::snapshot) {
      const auto [head, contents] = read_contents(*file);
      seen.head = head;
      seen.has_work = true;
      verify(*file, contents);
    } else if (name.kind == FileName::base || file->size() > 0) {
      read_journal(*file, seen);
    }
  } catch (const Corrupt& fault) {
    seen.damage = fault.what();
  } catch (const NewerFormat& fault) {
    seen.newer = fault.what();
  }
  return seen;
}

}  // namespace

Survey survey(const Disk& disk, int domain, const std::vector<int>& sharers, Resume resume) {
  Survey found{sharers.front()};
  for (const FileName& name : own_files(disk)) {
    if (name.kind == FileName::lock || sharers[detail::hash(name.text()) % sharers.size()] != domain) continue;
    const bool matters = resume != Resume::never && name.kind != FileName::ended && !name.is_draft;
    found.files.push_back(matters ? look_at(disk, name) : Sighting{name});
  }
  return found;
}

}  // namespace plenum::dsm::store
