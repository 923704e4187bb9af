\\ Factoring with a time limit.

\\ Divides m by the primes in GP's table (see addprimes), and by all those under 2^24.
\\ Gives [pairs of a proven prime and its exponent, the rest of m].
known_factors(m) =
{
  my(found = List(), rest = 1);
  foreach(Col(factor(m, 2^24)), power,
    my([base, exponent] = power);
    if(isprime(base), listput(found, [base, exponent]), rest *= base^exponent));
  [Vec(found), rest];
}

\\ The same, after factoring for at most `seconds`. With up_to_squares, the rest may be a square.
factor_within(m, seconds, up_to_squares, hints[..]) =
{
  addprimes(select(isprime, hints));
  my(known = known_factors(m), rest = known[2]);
  if(rest == 1 || !seconds || (up_to_squares && issquare(rest)), return(known));
  \\ GP then remembers each prime as it finds it, so an interrupted attempt still counts.
  default(factor_add_primes, 1);
  my(attempt = alarm(seconds, factor(rest)));
  if(type(attempt) != "t_ERROR", addprimes(attempt[, 1]~));
  known_factors(m);
}
