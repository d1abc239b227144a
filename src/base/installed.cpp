#include "base/installed.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

namespace spl {

std::string installed_file(std::string_view relative) {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&installed_file), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool is_library = object != nullptr && object->l_name[0] != '\0';
  std::error_code unknown;
  const auto own = std::filesystem::canonical(is_library ? object->l_name : "/proc/self/exe", unknown);
  return own.parent_path().parent_path() / relative;
}

}  // namespace spl
