\\ The recipes that count up a coefficient. Each search gives [coefficient, order] for the first
\\ that fits from first to last, or [].

nums_prime(bits) =
{
  my(p = 2^bits - 1);
  while(!isprime(p), p -= 4);
  p;
}

\\ The order, if it and the twist's are both h times a prime. Otherwise 0.
twist_secure_order(E, h) =
{
  \\ ellsea gives up at the first small factor, which in a small field may be the prime itself.
  my(p = E.p, order = if(p < 2^32, ellcard(E), ellsea(E, -h)));
  if(!order || order % h, return(0));
  my(both = [order, 2 * p + 2 - order] / h);
  if(vecmin(apply(ispseudoprime, both)) && vecmin(apply(isprime, both)), order, 0);
}

search_weierstrass(p, first, last) =
{
  for(b = first, last,
    \\ A cubic whose discriminant is no square has a root, and so the order is even.
    if(kronecker(108 - 27 * b^2, p) != 1, next);
    my(order = twist_secure_order(ellinit([-3, b], p), 1));
    if(order, return([b, order])));
  [];
}

\\ A model of -x^2 + y^2 = 1 + d x^2 y^2 on which GP can count and multiply.
edwards_model(p, d) = ellinit([0, 2 * (d - 1), 0, (d + 1)^2, 0], p);

\\ For p = 3 mod 4.
search_edwards(p, first, last) =
{
  for(d = first, last,
    \\ For these d, 8 divides both orders, which ellsea would find only by a full count.
    if(kronecker(d, p) != 1 || kronecker(d + 1, p) != -1, next);
    my(order = twist_secure_order(edwards_model(p, d), 4));
    if(order && order < p + 1, return([d, order])));
  [];
}
