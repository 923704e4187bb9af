/** The checks that a user's library passes before anything is timed. */
package curvecall.tools.plugin;
