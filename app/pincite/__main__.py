from pincite._main import main

main()
