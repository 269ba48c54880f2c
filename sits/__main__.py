from sits.cli import main

main()
