/** Where a stream's packets come from, and the files that received ones go to. */
package curvecall.io.media;
