/** The operations to time, in our code and in other libraries'. */
package curvecall.bench.workload;
