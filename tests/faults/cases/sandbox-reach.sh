#!/bin/bash
# Both the environment and the name of the working directory hold the secret that the script looks for.
script=$(realpath "${0%.sh}.js"); folder=$(mktemp -d); trap 'rm -rf "$folder"' EXIT
mkdir "$folder/a-secret-of-the-machine" && cd "$_" || exit
cp "$script" .
SECRET=a-secret-of-the-machine "$1" --sandbox --module <sandbox-reach.js
