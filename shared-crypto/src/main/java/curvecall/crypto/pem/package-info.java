/** The PEM and DER containers of curve and key files. */
package curvecall.crypto.pem;
