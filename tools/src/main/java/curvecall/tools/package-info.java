/** Answers to the runner's questions, such as the catalogue or a new key. */
package curvecall.tools;
