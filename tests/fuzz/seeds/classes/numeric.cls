#numeric
#age
1 2,5 3 NA 5 6
#dose
0 0 1 1 2 2
