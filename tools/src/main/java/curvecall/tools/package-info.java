/** Commands that each give the runner one answer, such as the catalogue or a new key. */
package curvecall.tools;
