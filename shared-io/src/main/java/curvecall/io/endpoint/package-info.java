/** One end of a call, on the server or the client: it connects, keys, streams and summarises. */
package curvecall.io.endpoint;
