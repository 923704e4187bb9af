/** ECIES, with the options of its standards. */
package curvecall.crypto.suite.ecies;
