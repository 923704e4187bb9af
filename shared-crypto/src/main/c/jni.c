// The methods of curvecall.crypto.engine.jni.NativeLibrary. Java has checked every argument.
#include <jni.h>

#include "group.h"

#define METHOD(type, name) \
  JNIEXPORT type JNICALL Java_curvecall_crypto_engine_jni_NativeLibrary_##name
#define UNUSED __attribute__((unused))

// Asking the CPU takes microseconds in a virtual machine, so it is done once.
static path_code codes[CURVES][PATHS];

JNIEXPORT jint JNICALL JNI_OnLoad(UNUSED JavaVM *machine, UNUSED void *reserved) {
  for (int curve = 0; curve < CURVES; curve++) {
    for (int path = 0; path < PATHS; path++) {
      codes[curve][path] = code_of_path(curve, path);
    }
  }
  return JNI_VERSION_1_8;
}

METHOD(jboolean, runs)(UNUSED JNIEnv *env, UNUSED jclass type, jint path) {
  return codes[0][path].group != NULL;
}

METHOD(jstring, compiler)(JNIEnv *env, UNUSED jclass type) {
#ifdef __clang__
  return (*env)->NewStringUTF(env, __VERSION__);
#else
  return (*env)->NewStringUTF(env, "GCC " __VERSION__);
#endif
}

METHOD(jint, mostProducts)(UNUSED JNIEnv *env, UNUSED jclass type) { return MOST_PRODUCTS; }

METHOD(jint, tableBufferBytes)(UNUSED JNIEnv *env, UNUSED jclass type) {
  return sizeof(fixed_tables) + _Alignof(fixed_tables);
}

static fixed_tables *tables_in(JNIEnv *env, jobject buffer) {
  uint8_t *start = (*env)->GetDirectBufferAddress(env, buffer);
  return (fixed_tables *)(start + -(uintptr_t)start % _Alignof(fixed_tables));
}

METHOD(jint, fix)
(JNIEnv *env, UNUSED jclass type, jint curve, jint path, jbyteArray point, jobject tables) {
  uint8_t encoded[POINT_BYTES];
  (*env)->GetByteArrayRegion(env, point, 0, POINT_BYTES, (jbyte *)encoded);
  return (jint)codes[curve][path].group->fix(tables_in(env, tables), encoded);
}

METHOD(void, multiply)
(JNIEnv *env, UNUSED jclass type, jint curve, jint path, jint count, jbyteArray scalars,
 jbyteArray points, jbyteArray validities) {
  uint8_t k[MOST_PRODUCTS * NUMBER_BYTES];
  uint8_t products[MOST_PRODUCTS * POINT_BYTES];
  uint8_t found[MOST_PRODUCTS];
  (*env)->GetByteArrayRegion(env, scalars, 0, count * NUMBER_BYTES, (jbyte *)k);
  (*env)->GetByteArrayRegion(env, points, 0, count * POINT_BYTES, (jbyte *)products);
  path_code code = codes[curve][path];
  code.group->multiply(code.lanes, (size_t)count, k, products, found);
  (*env)->SetByteArrayRegion(env, points, 0, count * POINT_BYTES, (jbyte *)products);
  (*env)->SetByteArrayRegion(env, validities, 0, count, (jbyte *)found);
  wipe(k, sizeof k);
  wipe(products, sizeof products);
}

METHOD(void, multiplyFixed)
(JNIEnv *env, UNUSED jclass type, jint curve, jint path, jint count, jbyteArray scalars,
 jobjectArray buffers, jbyteArray points) {
  uint8_t k[MOST_PRODUCTS * NUMBER_BYTES];
  uint8_t products[MOST_PRODUCTS * POINT_BYTES];
  const fixed_tables *tables[MOST_PRODUCTS];
  for (jint i = 0; i < count; i++) {
    tables[i] = tables_in(env, (*env)->GetObjectArrayElement(env, buffers, i));
  }
  (*env)->GetByteArrayRegion(env, scalars, 0, count * NUMBER_BYTES, (jbyte *)k);
  path_code code = codes[curve][path];
  code.group->multiply_fixed(code.lanes, (size_t)count, k, tables, products);
  (*env)->SetByteArrayRegion(env, points, 0, count * POINT_BYTES, (jbyte *)products);
  wipe(k, sizeof k);
  wipe(products, sizeof products);
}
