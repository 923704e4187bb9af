/** Where a stream's packets come from, and the files that store received ones. */
package curvecall.io.media;
