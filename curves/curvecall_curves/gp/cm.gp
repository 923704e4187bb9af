\\ Complex multiplication by a discriminant D < 0.

\\ The orders of the curves over GF(p) with this discriminant: p + 1 - t, where 4p = t^2 - D v^2.
cm_orders(p, D) =
{
  my(solutions = qfbsolve(Qfb(1, 0, -D), 4 * p, 3));
  Set([p + 1 + side * s[1] | s <- solutions; side <- [-1, 1]]);
}

\\ Whether E has n h points, for a prime n.
has_order(E, n, h) =
{
  if(n^2 <= 16 * E.p, return(ellcard(E) == n * h));
  \\ Hasse's interval then holds one multiple of n, so one point of order n decides.
  my(P = [0]);
  while(P == [0], P = ellmul(E, random(E), h));
  ellmul(E, P, n) == [0];
}

\\ The k-th try at equations [a, b] with invariant j. a = -3 comes first, and then a = 1, 2, ...
equations_with(j, k) =
{
  my(p = j.mod, a = if(k, k, p - 3));
  if(j == 0, return(if(k, [[0, k]], [])));
  if(j == 1728, return([[a, 0]]));
  [[a, lift(b)] | b <- Vec(polrootsmod(27 * j * 'x^2 - 4 * a^3 * (1728 - j), p))];
}

\\ The equations with n h points, from the first k that gives any.
cm_equations(p, D, n, h) =
{
  my(invariants = Vec(polrootsmod(polclass(D), p)));
  for(k = 0, p - 1,
    my(tried = concat([equations_with(j, k) | j <- invariants]));
    my(fitting = [e | e <- tried, has_order(ellinit(e, p), n, h)]);
    if(#fitting, return(fitting)));
  error("no curve has order ", n * h);
}
