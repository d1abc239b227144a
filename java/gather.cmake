# Copies into JAR the native libraries, those that they need and a bare system lacks, and the licences.
cmake_minimum_required(VERSION 3.25)
string(REPLACE x86_64 amd64 architecture ${PROCESSOR})  # As Java names it.
set(folder ${JAR}/esplanade/native/Linux-${architecture})
file(REMOVE_RECURSE ${JAR})
file(MAKE_DIRECTORY ${folder} ${JAR}/META-INF/licences)

file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${ENGINE} RESOLVED_DEPENDENCIES_VAR needed
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
foreach(library ${JNI} ${ENGINE} ${needed})
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND ${STRIP} --strip-unneeded -o ${folder}/${name} ${library} COMMAND_ERROR_IS_FATAL ANY)
  file(APPEND ${folder}/index "${name}\n")
endforeach()

file(COPY_FILE ${CMAKE_CURRENT_LIST_DIR}/../LICENSE ${JAR}/META-INF/LICENSE)
foreach(licence ${LICENCES})
  cmake_path(GET licence PARENT_PATH package)
  cmake_path(GET package FILENAME name)
  file(COPY_FILE ${licence} ${JAR}/META-INF/licences/${name})
endforeach()
