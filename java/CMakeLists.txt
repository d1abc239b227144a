# The JDBC driver's native half. The target `jar_contents` gathers what the jar holds in the build folder's jar/.
if(NOT DEFINED ENV{JAVA_HOME})
  find_program(JAVAC javac NO_CACHE)
  if(JAVAC)
    file(REAL_PATH ${JAVAC} javac)
    cmake_path(GET javac PARENT_PATH java_bin)
    cmake_path(GET java_bin PARENT_PATH JAVA_HOME)
  endif()
endif()
find_package(JNI QUIET OPTIONAL_COMPONENTS JVM)
if(NOT JNI_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/main/cpp/*.cpp)
add_library(esplanade_jni MODULE EXCLUDE_FROM_ALL ${sources})
target_include_directories(esplanade_jni PRIVATE ${PROJECT_SOURCE_DIR}/src)  # For Arrow's structures alone.
target_link_libraries(esplanade_jni PRIVATE esplanade JNI::JNI)
# An RPATH, unlike a RUNPATH, also serves the libraries that libesplanade needs.
target_link_options(esplanade_jni PRIVATE LINKER:--disable-new-dtags)
set_target_properties(esplanade_jni PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

add_custom_command(OUTPUT gathered
  COMMAND ${CMAKE_COMMAND} -DJNI=$<TARGET_FILE:esplanade_jni> -DENGINE=$<TARGET_SONAME_FILE:esplanade>
          -DSTRIP=${CMAKE_STRIP} -DPROCESSOR=${CMAKE_SYSTEM_PROCESSOR} -DJAR=${CMAKE_BINARY_DIR}/jar
          "-DLICENCES=${THIRD_PARTY_LICENCES}" -P ${CMAKE_CURRENT_SOURCE_DIR}/gather.cmake
  COMMAND ${CMAKE_COMMAND} -E touch gathered
  DEPENDS esplanade_jni esplanade gather.cmake VERBATIM)
add_custom_target(jar_contents DEPENDS gathered)
