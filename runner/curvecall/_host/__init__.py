"""Makes a host quiet for a call: chooses its cores, keeps them awake, and notes their stalls."""
