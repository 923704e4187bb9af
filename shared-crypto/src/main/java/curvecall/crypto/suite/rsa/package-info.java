/** The RSA-AES scheme that the ECIES paper compares itself with. */
package curvecall.crypto.suite.rsa;
