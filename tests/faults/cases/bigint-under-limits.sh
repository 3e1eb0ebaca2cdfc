#!/bin/bash
# A large operation is refused at once if it cannot end in time, or fit.
"$1" -p '(1n << 100000000n) >> 99999999n'
"$1" --timeout 20s -e 'try { 3n ** 600000000n } catch (error) { console.log(error.message) }'
"$1" --timeout 20s -e 'try { String(1n << 300000000n) } catch (error) { console.log(error.message) }'
"$1" --max-memory 16M -e 'try { 1n << 1000000000n } catch (error) { console.log(error.name) }'
"$1" -e 'try { 1n << 2n ** 30n } catch (error) { console.log(error.message) }'
