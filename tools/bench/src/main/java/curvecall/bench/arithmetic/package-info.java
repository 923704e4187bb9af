/** Curve arithmetic that only benchmarks use. */
package curvecall.bench.arithmetic;
