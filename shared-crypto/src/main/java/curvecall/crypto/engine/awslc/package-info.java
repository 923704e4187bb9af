/** The engine {@code aws-lc}: P-256 through the Amazon Corretto Crypto Provider. */
package curvecall.crypto.engine.awslc;
