cmake_minimum_required(VERSION 3.25)
project(Esplanade VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The command and the shared library are linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# Fused multiply-add would make a row's result depend on the instruction set.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-restrict)  # g++ 12 raises it falsely on std::string.
  # What -O3 does for loops, without the inlining that doubles the time to build.
  add_compile_options(-fvect-cost-model=dynamic -funswitch-loops -fpeel-loops -fsplit-loops)
else()
  # clang knows no "#pragma GCC ivdep", and calls a capture unused when "if constexpr" drops its use.
  add_compile_options(-Wno-unknown-pragmas -Wno-unused-lambda-capture)
  add_compile_options(-Wno-bitwise-instead-of-logical)  # Vector loops use & and | to avoid branches.
  add_compile_options(-Wno-deprecated-declarations)  # Raised inside libstdc++ 12's stable_sort.
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(CLI11 REQUIRED)
# Headers only: libhwy calibrates a timer when it is loaded, which takes 3 ms.
find_path(HIGHWAY_INCLUDE hwy/highway.h REQUIRED)
find_path(BOOST_INCLUDE boost/multiprecision/cpp_int.hpp REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
# Static where possible: few scripts need these, and each shared library slows every start.
find_library(PCRE2_LIBRARY NAMES libpcre2-8.a pcre2-8 REQUIRED)
find_library(EXPAT_LIBRARY NAMES libexpat.a expat REQUIRED)
find_library(MD_LIBRARY NAMES libmd.a md REQUIRED)
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)

# A layer is a folder under src/. It may use the libraries and layers that follow its name, and what
# those use. scripts/check_layers.py holds every #include to that.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/module/[^/]*$")
  if(NOT sources)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${ARGN})
    return()
  endif()
  if(SKBUILD AND DEFINED ENV{ESPLANADE_OBJECTS})  # `make wheel` names a build folder that is up to date.
    list(TRANSFORM sources REPLACE "^.*/(src/${name}/.*)" "$ENV{ESPLANADE_OBJECTS}/CMakeFiles/${name}.dir/\\1.o")
  endif()
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${name} PUBLIC src)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(base fmt::fmt Threads::Threads ${ISAL_LIBRARY})
add_layer(kernels base)
add_layer(data kernels FastFloat::fast_float)
add_layer(syntax base)
add_layer(storage data)
add_layer(connectors data ${ZSTD_LIBRARY} ${PUGIXML_LIBRARY})
add_layer(expr data syntax)
add_layer(exec expr storage connectors)
add_layer(library exec ${PCRE2_LIBRARY} ${EXPAT_LIBRARY} ${MD_LIBRARY})
add_layer(runtime library)
add_layer(studio runtime)
add_layer(cli studio CLI11::CLI11)
add_layer(api runtime)

target_include_directories(base SYSTEM PRIVATE ${BOOST_INCLUDE})
target_include_directories(kernels SYSTEM PRIVATE ${HIGHWAY_INCLUDE})
target_link_libraries(kernels PRIVATE $<$<CONFIG:Debug>:hwy>)  # Its assertions call into the library.

# Parses HEADERS once for all the LAYERS.
function(precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "LAYERS;HEADERS")
  add_library(${name} OBJECT ${CMAKE_BINARY_DIR}/empty.cpp)
  target_include_directories(${name} PRIVATE src)
  target_link_libraries(${name} PRIVATE fmt::fmt Threads::Threads)
  target_precompile_headers(${name} PRIVATE <algorithm> <cmath> <fmt/core.h> <functional> <memory> <mutex>
                            <numeric> <optional> <span> <unordered_map> <vector> ${_HEADERS})
  foreach(layer ${_LAYERS})
    target_precompile_headers(${layer} REUSE_FROM ${name})
  endforeach()
endfunction()

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
# It shortens a cold build, but ccache cannot share the objects between build folders.
option(PRECOMPILE_HEADERS "Parse the common headers once" OFF)
if(PRECOMPILE_HEADERS)
  precompile(standard_headers LAYERS base kernels syntax)
  precompile(data_headers LAYERS data storage connectors HEADERS <data/store.h>)
  precompile(expr_headers LAYERS expr exec library runtime studio cli
             HEADERS <deque> <data/column_blend.h> <data/stream.h> <expr/adapters.h>)
endif()

# Nothing reads the floating-point flags, and g++ vectorises floor only if it may ignore them.
set_source_files_properties(src/library/scalars/rounding.cpp PROPERTIES
  COMPILE_OPTIONS -fno-trapping-math SKIP_PRECOMPILE_HEADERS ON)
# These pass Values by the million. A 16-byte load of one that was stored in two halves stalls the processor.
set_source_files_properties(src/expr/access_nodes.cpp src/expr/literal_nodes.cpp
  src/library/sequences/shortcuts.cpp src/expr/name_nodes.cpp src/expr/operator_nodes.cpp
  src/runtime/interpreter.cpp src/runtime/number_code.cpp src/runtime/rounds.cpp src/runtime/script.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize$<SEMICOLON>-finline-limit=200>
  SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(src/runtime/settings_file.cpp src/studio/json.cpp PROPERTIES
  COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
# CLI11 is slow to optimise, and runs once. Not -O0: the whole program may get this file's copies of the
# standard library's templates.
set_source_files_properties(src/cli/command_line.cpp PROPERTIES
  COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS ESPLANADE_VERSION="${PROJECT_VERSION}")

add_executable(spl src/cli/main.cpp)
target_link_libraries(spl PRIVATE cli)
target_link_options(spl PRIVATE LINKER:--as-needed)  # Each shared library slows every start.
add_custom_command(TARGET spl POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink spl bin/esprocx)

# The C API, which is all that the shared library shows.
target_include_directories(api PUBLIC include)
set_source_files_properties(src/api/engines.cpp src/runtime/parts/pieces.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS ESPLANADE_VERSION="${PROJECT_VERSION}")
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: spl_*; local: *; };")
add_library(esplanade SHARED ${CMAKE_BINARY_DIR}/empty.cpp)
target_include_directories(esplanade INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(esplanade PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,api>)
target_link_options(esplanade PRIVATE LINKER:--as-needed LINKER:--version-script=${CMAKE_BINARY_DIR}/exports.map)
set_target_properties(esplanade PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Parquet is a module that loads on first use. Arrow C++ comes from the pyarrow wheel, or from ARROW_FOLDER.
file(GLOB wheels $ENV{VENV}/lib/*/site-packages/pyarrow build/venv/lib/*/site-packages/pyarrow)
find_path(ARROW_FOLDER include/parquet/arrow/reader.h HINTS ${wheels} ${CMAKE_PREFIX_PATH} PATH_SUFFIXES pyarrow
          NO_DEFAULT_PATH)
if(ARROW_FOLDER)
  file(GLOB arrow_libraries ${ARROW_FOLDER}/libarrow.so.* ${ARROW_FOLDER}/libparquet.so.*)
  add_library(esplanade_parquet MODULE src/connectors/parquet/module/arrow_parquet.cpp)
  target_include_directories(esplanade_parquet PRIVATE src)
  target_include_directories(esplanade_parquet SYSTEM PRIVATE ${ARROW_FOLDER}/include)
  target_compile_options(esplanade_parquet PRIVATE -O0 -fno-sanitize=all)  # The work is all inside Arrow.
  target_link_libraries(esplanade_parquet PRIVATE ${arrow_libraries})
  set_target_properties(esplanade_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
  add_dependencies(spl esplanade_parquet)
  add_dependencies(esplanade esplanade_parquet)
else()
  message(WARNING "Building without Parquet. To have it, run scripts/setup.sh build.")
endif()

# The workbench's HTTP server is a module too. `make studio` builds its page, which needs Node.js.
find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB IMPORTED_TARGET cpp-httplib)
if(HTTPLIB_FOUND)
  add_library(esplanade_http MODULE src/studio/module/http_server.cpp)
  target_include_directories(esplanade_http PRIVATE src)
  target_compile_options(esplanade_http PRIVATE -O0 -fno-sanitize=all)
  target_link_libraries(esplanade_http PRIVATE PkgConfig::HTTPLIB Threads::Threads)
  set_target_properties(esplanade_http PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
  add_dependencies(spl esplanade_http)
  install(TARGETS esplanade_http LIBRARY DESTINATION lib)
  install(DIRECTORY ${CMAKE_BINARY_DIR}/share/esplanade/studio DESTINATION share/esplanade OPTIONAL)
else()
  message(WARNING "Building without the workbench's server. To have it, run scripts/setup.sh build.")
endif()

if(SKBUILD OR Python_EXECUTABLE)
  add_subdirectory(python)
endif()

if(NOT SKBUILD)
  # Of the libraries that the binaries hold, where the system keeps them as Debian does.
set(held boost-dev cli11-dev expat1-dev fast-float-dev fmt-dev hwy-dev isal-dev md-dev pcre2-dev pugixml-dev zstd-dev)
list(TRANSFORM held REPLACE ".+" "/usr/share/doc/lib\\0/copyright")
file(GLOB THIRD_PARTY_LICENCES ${held})
if(NOT SKBUILD)  # The wheel needs neither.
  add_subdirectory(java)
  add_subdirectory(packaging)
endif()

enable_testing()
  add_subdirectory(test)
endif()
