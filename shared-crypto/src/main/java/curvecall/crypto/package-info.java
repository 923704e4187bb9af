/** Cryptography for calls and files: bytes in, bytes out, with no sockets, clocks or media. */
package curvecall.crypto;
