/** The relay, which delays and drops datagrams as a link would, and the prober that checks it. */
package curvecall.netem;
