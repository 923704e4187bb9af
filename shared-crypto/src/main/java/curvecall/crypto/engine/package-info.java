/** The list of engines, which are the implementations of curve arithmetic. */
package curvecall.crypto.engine;
