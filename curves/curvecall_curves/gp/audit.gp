\\ Facts about a curve. If is_binary, integers stand for polynomials over GF(2), bit by bit.

bits_polynomial(bits) = Mod(1, 2) * Pol(binary(bits));

is_field(is_binary, p) = if(is_binary, polisirreducible(bits_polynomial(p)), isprime(p));

field_elements(is_binary, p, values) =
{
  if(!is_binary, return(Mod(values, p)));
  my(generator = ffgen(bits_polynomial(p)));
  [subst(Pol(binary(value)), 'x, generator) + 0 * generator | value <- values];
}

\\ Empty if the equation is singular.
curve_of(is_binary, p, a, b) =
{
  [a, b] = field_elements(is_binary, p, [a, b]);
  if(is_binary, if(b, ellinit([1, a, 0, 0, b]), []), if(4 * a^3 + 27 * b^2, ellinit([a, b]), []));
}

is_nonsingular(is_binary, p, a, b) = #curve_of(is_binary, p, a, b) > 0;

\\ [the point is on the curve, n times it is the identity]
point_facts(is_binary, p, a, b, x, y, n) =
{
  my(E = curve_of(is_binary, p, a, b), G = field_elements(is_binary, p, [x, y]));
  if(ellisoncurve(E, G), [1, ellmul(E, G, n) == [0]], [0, 0]);
}

\\ The number of points, or 0 if the time runs out.
count_within(is_binary, p, a, b, seconds) =
{
  my(count = alarm(seconds, ellcard(curve_of(is_binary, p, a, b))));
  if(type(count) == "t_ERROR", 0, count);
}

\\ Over a prime field: [points of order 2, whether the curve has a Montgomery form]
two_torsion(p, a, b) =
{
  my(roots = polrootsmod('x^3 + a * 'x + b, p));
  [#roots, #[r | r <- Vec(roots), issquare(3 * r^2 + a)] > 0];
}
