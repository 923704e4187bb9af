/** SRTP (RFC 3711 and RFC 7714). */
package curvecall.crypto.suite.srtp;
