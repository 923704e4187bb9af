"""From a capture's file down to the datagrams that the call's own ends exchanged."""
