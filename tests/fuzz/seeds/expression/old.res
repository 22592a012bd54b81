Description	Accession	s1		s2
	scale
2
na	A	1	P	2	A
na	C	3	P	4	P
