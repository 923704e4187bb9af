// The methods of curvecall.crypto.plugin.Calls. A library works on copies of Java's arrays, so it
// can neither damage the heap nor hold up the collector. Java has checked every length.
#include <dlfcn.h>
#include <jni.h>
#include <stdlib.h>
#include <string.h>

#include "curvecall.h"
#include "guard.h"

#define METHOD(type, name) JNIEXPORT type JNICALL Java_curvecall_crypto_plugin_Calls_##name
#define UNUSED __attribute__((unused))
#define STEP(where, seconds, too_long) \
  { where, seconds, "did not return within " #seconds " s", too_long }
#define FUNCTION(name) __typeof__(&curvecall_##name) name
#define FIND(name) found->name = dlsym(found->handle, "curvecall_" #name)

enum { LINE_BYTES = 64, LONGEST_TEXT = 4096 };

static const step LOADING = STEP("as it was loaded", 20, "crashed");
static const step DESCRIBING = STEP("as it described itself", 3, "crashed");
static const step NEW_CIPHER = STEP("in curvecall_cipher_new", 3, "crashed");
static const step FREE_CIPHER = STEP("in curvecall_cipher_free", 3, "crashed");
static const step NEW_ENGINE = STEP("in curvecall_engine_new", 3, "crashed");
static const step FREE_ENGINE = STEP("in curvecall_engine_free", 3, "crashed");
static const step SEALING = STEP("in curvecall_seal", 3, "wrote past its stated overhead");
static const step OPENING = STEP("in curvecall_open", 3, "wrote more than the sealed length");
static const step MULTIPLYING = STEP("in curvecall_multiply", 3, "wrote past the product");

typedef struct {
  const char *shown;
  void *handle;
  FUNCTION(version);
  FUNCTION(name);
  FUNCTION(overhead);
  FUNCTION(cipher_new);
  FUNCTION(cipher_free);
  FUNCTION(seal);
  FUNCTION(open);
  FUNCTION(curves);
  FUNCTION(engine_new);
  FUNCTION(engine_free);
  FUNCTION(multiply);
} library;

static void *pointer(jlong address) {
  return (void *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr): Java has no pointers
}

static workspace *entering(const library *own, const step *what) {
  workspace *space = own_workspace();
  enter(space, own->shown, what, -1);
  return space;
}

// Copies an array to the next free cache line, with a zero after it so that text ends.
static uint8_t *take(JNIEnv *env, uint8_t **next, jbyteArray array, size_t length) {
  uint8_t *copy = *next;
  (*env)->GetByteArrayRegion(env, array, 0, (jsize)length, (jbyte *)copy);
  copy[length] = 0;
  *next += (length / LINE_BYTES + 1) * LINE_BYTES;
  return copy;
}

static uint8_t *take_all(JNIEnv *env, uint8_t **next, jbyteArray array) {
  return take(env, next, array, (size_t)(*env)->GetArrayLength(env, array));
}

static jbyteArray give(JNIEnv *env, const void *bytes, size_t length) {
  jbyteArray array = (*env)->NewByteArray(env, (jsize)length);
  if (array) {
    (*env)->SetByteArrayRegion(env, array, 0, (jsize)length, bytes);
  }
  return array;
}

static char *lasting_text(JNIEnv *env, jbyteArray array) {
  jsize length = (*env)->GetArrayLength(env, array);
  char *text = calloc((size_t)length + 1, 1);
  if (!text) {
    abort();
  }
  (*env)->GetByteArrayRegion(env, array, 0, length, (jbyte *)text);
  return text;
}

METHOD(jint, ownVersion)(UNUSED JNIEnv *env, UNUSED jclass type) { return CURVECALL_VERSION; }

METHOD(jlong, load)(JNIEnv *env, UNUSED jclass type, jbyteArray path, jbyteArray shown) {
  library *found = calloc(1, sizeof *found);
  if (!found) {
    abort();
  }
  found->shown = lasting_text(env, shown);
  guard_against(found->shown);
  char *file = lasting_text(env, path);
  workspace *space = entering(found, &LOADING);
  found->handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  leave(space);
  if (!found->handle) {
    const char *reason = dlerror();
    size_t named = strncmp(reason, file, strlen(file)) == 0 ? strlen(file) : 0;
    fail(found->shown, "does not load:", reason + named + strspn(reason + named, ": "));
  }
  free(file);
  FIND(version);
  FIND(name);
  FIND(overhead);
  FIND(cipher_new);
  FIND(cipher_free);
  FIND(seal);
  FIND(open);
  FIND(curves);
  FIND(engine_new);
  FIND(engine_free);
  FIND(multiply);
  return (jlong)(intptr_t)found;
}

METHOD(jboolean, has)(JNIEnv *env, UNUSED jclass type, jlong loaded, jbyteArray function) {
  const library *own = pointer(loaded);
  uint8_t *next = own_workspace()->input;
  return dlsym(own->handle, (const char *)take_all(env, &next, function)) != NULL;
}

METHOD(jint, version)(UNUSED JNIEnv *env, UNUSED jclass type, jlong loaded) {
  const library *own = pointer(loaded);
  workspace *space = entering(own, &DESCRIBING);
  int version = own->version();
  leave(space);
  return version;
}

METHOD(jlong, overhead)(UNUSED JNIEnv *env, UNUSED jclass type, jlong loaded) {
  const library *own = pointer(loaded);
  workspace *space = entering(own, &DESCRIBING);
  size_t overhead = own->overhead();
  leave(space);
  return (jlong)overhead;
}

// The text is read under guard too, as its pointer may be wild.
static jbyteArray text_from(JNIEnv *env, const library *own, const char *(*function)(void)) {
  workspace *space = entering(own, &DESCRIBING);
  const char *text = function();
  size_t length = text ? strnlen(text, LONGEST_TEXT) : 0;
  leave(space);
  return give(env, text, length);
}

METHOD(jbyteArray, name)(JNIEnv *env, UNUSED jclass type, jlong loaded) {
  const library *own = pointer(loaded);
  return text_from(env, own, own->name);
}

METHOD(jbyteArray, curves)(JNIEnv *env, UNUSED jclass type, jlong loaded) {
  const library *own = pointer(loaded);
  return text_from(env, own, own->curves);
}

static jlong made(const library *own, const step *what, void *state) {
  if (!state) {
    fail(own->shown, "returned NULL", what->where);
  }
  return (jlong)(intptr_t)state;
}

METHOD(jlong, newCipher)(JNIEnv *env, UNUSED jclass type, jlong loaded, jbyteArray key) {
  const library *own = pointer(loaded);
  uint8_t *next = own_workspace()->input;
  uint8_t *copy = take(env, &next, key, CURVECALL_KEY_BYTES);
  workspace *space = entering(own, &NEW_CIPHER);
  void *state = own->cipher_new(copy);
  leave(space);
  memset(copy, 0, CURVECALL_KEY_BYTES);
  return made(own, &NEW_CIPHER, state);
}

METHOD(jlong, newEngine)(JNIEnv *env, UNUSED jclass type, jlong loaded, jbyteArray curve) {
  const library *own = pointer(loaded);
  uint8_t *next = own_workspace()->input;
  const uint8_t *name = take_all(env, &next, curve);
  workspace *space = entering(own, &NEW_ENGINE);
  void *state = own->engine_new((const char *)name);
  leave(space);
  return made(own, &NEW_ENGINE, state);
}

METHOD(void, freeCipher)(UNUSED JNIEnv *env, UNUSED jclass type, jlong loaded, jlong state) {
  const library *own = pointer(loaded);
  workspace *space = entering(own, &FREE_CIPHER);
  own->cipher_free(pointer(state));
  leave(space);
}

METHOD(void, freeEngine)(UNUSED JNIEnv *env, UNUSED jclass type, jlong loaded, jlong state) {
  const library *own = pointer(loaded);
  workspace *space = entering(own, &FREE_ENGINE);
  own->engine_free(pointer(state));
  leave(space);
}

METHOD(jbyteArray, transform)
(JNIEnv *env, UNUSED jclass type, jlong loaded, jlong state, jboolean seals, jbyteArray nonce,
 jbyteArray header, jint header_length, jbyteArray text, jint length, jint most) {
  const library *own = pointer(loaded);
  const step *what = seals ? &SEALING : &OPENING;
  workspace *space = own_workspace();
  uint8_t *next = space->input;
  const uint8_t *nonce_copy = take(env, &next, nonce, CURVECALL_NONCE_BYTES);
  const uint8_t *header_copy = take(env, &next, header, (size_t)header_length);
  const uint8_t *text_copy = take(env, &next, text, (size_t)length);
  uint8_t *room = room_for(space, (size_t)most);
  enter(space, own->shown, what, length);
  ptrdiff_t written =
      (seals ? own->seal : own->open)(pointer(state), nonce_copy, header_copy,
                                      (size_t)header_length, text_copy, (size_t)length, room);
  leave(space);
  check_room(space, room, (size_t)most);
  if (written > most) {
    fail_in_step(space, what->too_long);
  }
  if (seals && written < length) {
    fail_in_step(space, "returned less than the payload's length");
  }
  return written < 0 ? NULL : give(env, room, (size_t)written);
}

METHOD(jbyteArray, multiply)
(JNIEnv *env, UNUSED jclass type, jlong loaded, jlong state, jbyteArray scalar, jint scalar_length,
 jbyteArray point, jint point_length, jboolean is_valid) {
  const library *own = pointer(loaded);
  workspace *space = own_workspace();
  uint8_t *next = space->input;
  uint8_t *scalar_copy = take(env, &next, scalar, (size_t)scalar_length);
  const uint8_t *point_copy = point ? take(env, &next, point, (size_t)point_length) : NULL;
  uint8_t *room = room_for(space, (size_t)point_length);
  enter(space, own->shown, &MULTIPLYING, -1);
  int refused = own->multiply(pointer(state), scalar_copy, (size_t)scalar_length, point_copy,
                              (size_t)point_length, room);
  leave(space);
  check_room(space, room, (size_t)point_length);
  if (refused && is_valid) {
    fail_in_step(space, "refused a valid point");
  }
  jbyteArray product = refused ? NULL : give(env, room, (size_t)point_length);
  memset(scalar_copy, 0, (size_t)scalar_length);
  memset(room, 0, (size_t)point_length);
  return product;
}
