from permsea_command import main

main()
