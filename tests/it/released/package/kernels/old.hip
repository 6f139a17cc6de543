#error "`exclude` leaves this file out"
