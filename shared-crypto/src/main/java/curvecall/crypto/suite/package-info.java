/** The parts that every suite has. Each family of suites has a package below this one. */
package curvecall.crypto.suite;
