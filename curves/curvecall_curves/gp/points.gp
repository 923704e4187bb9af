\\ Base points of prime order n, as [x, y].

smaller_root(square) = my(root = lift(sqrt(square))); min(root, square.mod - root);

\\ The smallest x from first_x whose smaller root has order n. With first_x = 1 and h = 1,
\\ this is Algorithm 1 of the EW256357 paper.
base_point(p, a, b, n, h, first_x) =
{
  my(E = ellinit([a, b], p), cubic = 'x^3 + Mod(a, p) * 'x + b);
  for(x = first_x, min(p - 1, 1000),
    my(c = subst(cubic, 'x, x));
    if(c && issquare(c) && ellmul(E, [x, smaller_root(c)], n) == [0],
      return([x, smaller_root(c)])));
  \\ Only one point in h has order n, so under a large cofactor we take a multiple.
  for(x = 1, p,
    my(c = subst(cubic, 'x, x));
    if(!issquare(c), next);
    my(G = ellmul(E, Mod([x, smaller_root(c)], p), h / n^valuation(h, n)));
    if(G == [0], next);
    while(ellmul(E, G, n) != [0], G = ellmul(E, G, n));
    return(lift(G)));
  error("no point has order ", n);
}

\\ The same rule on -x^2 + y^2 = 1 + d x^2 y^2. Gives [] if no smaller root has order n.
edwards_base_point(p, d, n) =
{
  my(E = edwards_model(p, d));
  for(x = 1, p - 1,
    my(divisor = Mod(1 - d * x^2, p));
    if(!divisor || !issquare((1 + x^2) / divisor), next);
    my(y = smaller_root((1 + x^2) / divisor), u = Mod(-1 - d, p) * (1 + y) / (1 - y));
    if(ellmul(E, [u, 2 * u / x], n) == [0], return([x, y])));
  [];
}

count_points(p, a, b) = ellcard(ellinit([a, b], p));
