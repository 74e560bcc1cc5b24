from pincite._app.main import main

main()
