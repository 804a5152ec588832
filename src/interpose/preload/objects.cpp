#include "interpose/preload/objects.hpp"

#include <link.h>

#include <cstring>

namespace cufft_bench::interpose {
namespace {

// In the order of loading, until `visit` returns true.
template <class Visit>
void for_each_object(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* own) -> int { return (*static_cast<Visit*>(own))(*object); }, &visit);
}

// NOLINTBEGIN(performance-no-int-to-ptr)
bool links(const dl_phdr_info& object, const char* path) {
  const ElfW(Dyn)* entries = nullptr;
  for (const ElfW(Phdr)* part = object.dlpi_phdr; part < object.dlpi_phdr + object.dlpi_phnum; ++part) {
    if (part->p_type == PT_DYNAMIC) entries = reinterpret_cast<const ElfW(Dyn)*>(object.dlpi_addr + part->p_vaddr);
  }
  ElfW(Addr) strings = 0;
  for (const ElfW(Dyn)* entry = entries; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
  }
  // The loader relocates the entry only where it can write to it.
  if (strings < object.dlpi_addr) strings += object.dlpi_addr;
  for (const ElfW(Dyn)* entry = entries; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    if (std::strcmp(basename(reinterpret_cast<const char*>(strings + entry->d_un.d_val)), basename(path)) == 0)
      return true;
  }
  return false;
}
// NOLINTEND(performance-no-int-to-ptr)

}  // namespace

Dl_info object_at(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

Dl_info this_object() { return object_at(reinterpret_cast<void*>(&links)); }

bool follows_this_object(const void* address) {
  // Each path is one string of the loader's, so their addresses compare.
  const char* const own = this_object().dli_fname;
  const char* const other = object_at(address).dli_fname;
  bool past_own = false;
  bool follows = false;
  for_each_object([&](const dl_phdr_info& object) {
    follows = past_own && object.dlpi_name == other;
    past_own |= object.dlpi_name == own;
    return follows;
  });
  return follows;
}

const char* first_object_named(const char* part) {
  const char* path = nullptr;
  for_each_object([&](const dl_phdr_info& object) {
    if (std::strstr(object.dlpi_name, part) != nullptr) path = object.dlpi_name;
    return path != nullptr;
  });
  return path;
}

const char* loader_of(const char* path) {
  const char* loader = nullptr;
  for_each_object([&](const dl_phdr_info& object) {
    if (object.dlpi_name == path) return true;
    if (links(object, path)) loader = object.dlpi_name;
    return loader != nullptr;
  });
  // The program itself has no path.
  return loader != nullptr && *loader != '\0' ? loader : nullptr;
}

}  // namespace cufft_bench::interpose
