/** The generic and bc-custom engines, on Bouncy Castle's arithmetic. */
package curvecall.crypto.engine.generic;
