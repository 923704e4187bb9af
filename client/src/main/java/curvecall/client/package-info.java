/** The client process: calls a server, and records what arrives. */
package curvecall.client;
