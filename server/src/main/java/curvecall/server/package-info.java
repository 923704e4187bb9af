/** The server process: admits callers, and sends each the media that it asks for. */
package curvecall.server;
