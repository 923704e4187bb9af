/** A user's own cipher or engine, in a shared library that has the functions of curvecall.h. */
package curvecall.crypto.plugin;
