/** What every measured process needs from its host: socket, clock, disk and control pipe. */
package curvecall.io.system;
