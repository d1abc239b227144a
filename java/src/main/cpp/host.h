// What the engine asks of Java: to print, to warn, to find scripts and to call methods. Host.java answers.
#pragma once

#include <jni.h>

#include "api.h"

namespace spl::jni {

// Opens an engine whose callbacks go to `host`.
spl_engine* open_engine(JNIEnv* java, jobject host, spl_options options);

}  // namespace spl::jni
