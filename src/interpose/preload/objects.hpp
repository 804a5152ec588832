// The objects that the dynamic loader has loaded: the program and its libraries.
#pragma once

#include <dlfcn.h>

namespace cufft_bench::interpose {

// All null where none holds the address.
Dl_info object_at(const void* address);
Dl_info this_object();

// Whether the object that holds the address was loaded after this one.
bool follows_this_object(const void* address);

// The path of the first whose path has that part, or null.
const char* first_object_named(const char* part);

// The path of the earlier library that links that one and so had it loaded, or null.
const char* loader_of(const char* path);

}  // namespace cufft_bench::interpose
