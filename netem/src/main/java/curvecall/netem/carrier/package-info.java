/** Carries IP packets between the TUN devices of two programs, through the models of the relay. */
package curvecall.netem.carrier;
