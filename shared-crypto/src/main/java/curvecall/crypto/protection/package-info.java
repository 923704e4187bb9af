/** The registered suites, and a suite together with its curve and engine. */
package curvecall.crypto.protection;
