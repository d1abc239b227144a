# The Python package's native module, and what a wheel holds beside it. pyproject.toml builds the wheel.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(_native PRIVATE ../src)  # For Arrow's structures alone.
target_link_libraries(_native PRIVATE esplanade)

# With build/PRESET/python on its path, Python imports the package of the checkout.
set(package ${CMAKE_BINARY_DIR}/python/esplanade)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/esplanade esplanade/*)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/esplanade/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_BINARY_DIR}/bin ${package}/bin SYMBOLIC)

if(SKBUILD)
  # A wheel holds no links, and takes Arrow from the pyarrow beside it.
  set_property(TARGET esplanade PROPERTY VERSION)
  set_target_properties(esplanade_parquet PROPERTIES INSTALL_RPATH $ORIGIN/../../pyarrow)
  install(TARGETS _native DESTINATION esplanade COMPONENT python)
  install(TARGETS spl esplanade esplanade_parquet
          RUNTIME DESTINATION esplanade/bin COMPONENT python
          LIBRARY DESTINATION esplanade/lib COMPONENT python NAMELINK_SKIP)
  if(TARGET esplanade_http)
    install(TARGETS esplanade_http LIBRARY DESTINATION esplanade/lib COMPONENT python)
  endif()
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/build/release/share/esplanade DESTINATION esplanade/share
          COMPONENT python OPTIONAL)
endif()
