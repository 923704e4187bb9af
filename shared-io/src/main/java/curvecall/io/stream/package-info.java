/** The two timed paths, sending and receiving, and their warm-ups. */
package curvecall.io.stream;
