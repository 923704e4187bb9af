/** The engine {@code native}: our C code in src/main/c, reached through JNI. */
package curvecall.crypto.engine.jni;
