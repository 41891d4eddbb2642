#include "dsm/store/heritage.hpp"

#include <fmt/format.h>

namespace plenum::dsm::store {
namespace {

StoredObject* find_object(std::vector<StoredObject>& objects, ObjectId id) {
  const auto found = std::ranges::find(objects, id, &StoredObject::id);
  return found != objects.end() ? &*found : nullptr;
}

void take(Fragment& fragment, const Frame& frame) {
  Inherited& record = fragment.record;
  record.record = frame.record;
  if (frame.kind == Frame::begin) {
    auto begin = expanded<Begin>(frame.body);
    record.name = std::move(begin.name);
    record.signature = std::move(begin.signature);
    record.stamp = begin.stamp;
    record.build = begin.build;
    fragment.namesakes = std::move(begin.namesakes);
  } else if (frame.kind == Frame::object && find_object(record.objects, frame.id) == nullptr) {
    type_of(record.objects.emplace_back(expanded<StoredObject>(frame.body)));
  } else if (frame.kind == Frame::value) {
    StoredObject* variable = find_object(record.objects, frame.id);
    require(variable != nullptr, "a value has no variable");
    variable->value.assign(frame.body.begin(), frame.body.end());
  } else if (frame.kind == Frame::note) {
    record.tasks = frame.number;
  } else if (frame.kind == Frame::end) {
    fragment.closure = frame.number;
  }
}

/// Whether anything is kept that may have come of a record's outcome.
bool has_gone_on(const Inherited& record, const Heritage& heritage, const Choice& choice) {
  const WorkName& name = record.name;
  const auto is_later = [&](const Heritage::value_type& entry) {
    const auto& [other_name, other] = entry;
    if (other_name.group == name.group) return other_name > name;
    const bool is_kin = other_name.group.starts_with(name.group) || name.group.starts_with(other_name.group);
    return is_kin && std::pair(other.record.launch, other.stamp) >= std::pair(record.record.launch, record.stamp);
  };
  const auto next = heritage.upper_bound(name);
  return name.step < choice.step() || (next != heritage.end() && is_later(*next)) ||
         std::ranges::any_of(heritage, is_later);
}

/// Only the part of the record's broker has more than objects.
void merge(Fragment& whole, Fragment part, int holder) {
  if (!part.record.signature.empty()) std::swap(whole, part);
  Inherited& record = whole.record;
  record.holders.push_back(holder);
  record.holders.insert(record.holders.end(), part.record.holders.begin(), part.record.holders.end());
  for (StoredObject& object : part.record.objects) {
    if (find_object(record.objects, object.id) == nullptr) record.objects.push_back(std::move(object));
  }
}

}  // namespace

Fragments read_sources(const Disk& disk, int domain, const Choice& choice, Archive& archive) {
  std::map<RecordId, Fragment> found;
  for (const Source& source : choice.journal) {
    if (source.domain != domain) continue;
    for (const FileName& name : source.files)
      archive.add(disk.open(name.text()), choice.cut, [&](const Frame& frame) { take(found[frame.record], frame); });
  }
  Fragments fragments;
  for (auto& entry : found) fragments.push_back(std::move(entry.second));
  return fragments;
}

Heritage put_together(std::vector<Fragments> fragments, const Choice& choice, const Identity& identity) {
  std::map<RecordId, Fragment> records;
  for (std::size_t domain = 0; domain < fragments.size(); ++domain) {
    for (Fragment& part : fragments[domain]) {
      Fragment& whole = records[part.record.record];
      merge(whole, std::move(part), static_cast<int>(domain));
    }
  }
  Heritage heritage;
  std::map<WorkName, Closure> closures;
  for (auto& [id, whole] : records) {  // of two with one name, the later launch's comes last
    Inherited& record = whole.record;
    if (record.signature.empty() || (id.step > 0 && (choice.has_gap || id.step < choice.step()))) continue;
    for (const Namesake& namesake : whole.namesakes) {
      if (StoredObject* object = find_object(record.objects, namesake.id)) object->age = namesake.age;
    }
    // Two of one launch cannot be told apart.
    Inherited& known = heritage[record.name];
    closures[record.name] = known.record.launch == id.launch ? Closure::abandoned : static_cast<Closure>(whole.closure);
    record.is_same_build = record.build == identity.build;
    known = std::move(record);
  }
  for (auto& [name, record] : heritage) {
    const Closure closure = closures.at(name);
    record.is_whole =
        closure == Closure::whole || (closure == Closure::with_failures && has_gone_on(record, heritage, choice));
  }
  std::erase_if(heritage, [&](const auto& entry) { return closures.at(entry.first) == Closure::abandoned; });
  return heritage;
}

std::string describe(const Choice& choice, const Heritage& heritage) {
  std::uint64_t tasks = 0;
  for (const auto& entry : heritage) tasks += entry.second.tasks;
  std::string text = choice.kept.empty() ? "" : fmt::format("the snapshot of step {}", choice.step());
  if (heritage.empty()) return text;
  return fmt::format("{}{}{} finished task{} of {} run{}", text, text.empty() ? "" : ", and ", tasks,
                     tasks == 1 ? "" : "s", heritage.size(), heritage.size() == 1 ? "" : "s");
}

}  // namespace plenum::dsm::store
